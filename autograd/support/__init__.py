"""The engine's chores. Nothing here imports the engine."""
