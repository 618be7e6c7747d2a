"""Running backends in worker processes, and timing them."""
