def as_html(tree):
    return ""
