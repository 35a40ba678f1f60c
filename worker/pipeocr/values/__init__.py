"""The values that pass between the stages, and their geometry."""
