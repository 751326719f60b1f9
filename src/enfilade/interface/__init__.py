"""What the window and the web page both offer a visitor, declared once."""
