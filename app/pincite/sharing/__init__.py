"""The service over a Unix socket: one process owns the data folder, and the kernel says who is calling."""
