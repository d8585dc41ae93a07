"""What a rule and a finding are, and which findings a project is excused."""
