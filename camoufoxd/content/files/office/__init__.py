"""Office files and e-books. We remove their hidden content, and anydoc converts the rest."""
