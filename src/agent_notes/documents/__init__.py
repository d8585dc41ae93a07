"""How files relate: which are in scope, which travel together, which are sealed, and where links lead."""
