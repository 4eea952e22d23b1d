"""A page's data as records: what it declares, its tables and its repeated cards."""
