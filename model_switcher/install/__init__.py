"""Plan, apply and undo an installation."""
