class ReqlensError(Exception):
    """Wrong usage or unusable input. The message is for the user and names its subject."""
