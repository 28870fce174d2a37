"""Pictures of problems and their solutions."""
