"""How quickly the web page opens."""
