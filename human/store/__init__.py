"""The session log, and the folder that holds the logs."""
