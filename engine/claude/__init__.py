"""A seat played by Claude. Only `api` imports the SDK, and only once a call is due."""
