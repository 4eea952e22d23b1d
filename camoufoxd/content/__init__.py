"""Pages and files to text, and views of that text. No I/O."""
