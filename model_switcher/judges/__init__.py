"""Optional second opinions on a prompt's tier."""
