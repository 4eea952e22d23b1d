"""The `read` method, and each form that its answer can take."""
