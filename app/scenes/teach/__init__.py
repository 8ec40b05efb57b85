"""The teaching screen: one stage for each phase of the state machine."""
