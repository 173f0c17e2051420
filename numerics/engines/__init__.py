"""Three independent ways to a prior's moments and risk. None calls another, or anything above."""
