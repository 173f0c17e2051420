"""What people see: the command, tables, figures and reports."""
