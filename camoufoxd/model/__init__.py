"""Gets the model that ranks passages by meaning, and runs it in a worker of its own."""
