"""What the Herding and Memory pages share."""
