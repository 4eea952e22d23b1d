"""Which hosts serve ads or track visitors."""
