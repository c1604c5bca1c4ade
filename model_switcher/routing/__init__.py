"""What a prompt needs and where it should run. Only `weights` reads files."""
