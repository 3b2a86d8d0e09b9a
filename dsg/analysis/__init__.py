"""What texts invent, omit and repeat: the audit and the report."""
