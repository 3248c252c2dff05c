"""Structure from a penalty that sets most weights to zero."""
