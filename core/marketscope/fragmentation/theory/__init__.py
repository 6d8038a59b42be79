"""The theory at one parameter point, for traders with long memory."""
