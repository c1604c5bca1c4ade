"""Installing, upgrading and uninstalling: plan every change, then apply them in a safe order."""
