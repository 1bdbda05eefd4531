"""R installations, the worker process and its client."""
