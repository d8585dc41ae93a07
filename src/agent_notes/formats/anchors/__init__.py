"""Project anchors: where a project stands, on a seed card or in a README that is kept thin."""
