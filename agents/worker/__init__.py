"""The worker process: a server and its jobs."""
