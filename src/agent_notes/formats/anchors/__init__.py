"""A project anchor says where a project stands, on a seed card or in a README that is kept short."""
