"""Tables: their file formats, the roles of their columns, and their rows as examples."""
