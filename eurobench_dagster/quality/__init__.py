"""What must hold for published rows, and the audit of translations."""
