"""The person's side: teaching, recording, the session log and its exports."""
