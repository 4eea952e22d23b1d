"""The daemon. Nothing in this package is public: programs use camoufox_client."""
