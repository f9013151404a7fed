"""A small project to search."""

SHOP = {
    "README.md": "# Shop\n\nInstall it with pip, then run the server. Questions go to the mailing list.\n",
    "Dockerfile": "FROM alpine:3.12\nEXPOSE 8080\nCMD serve\n",
    "shop/__init__.py": "",
    "shop/cart.py": (
        "from .money import to_cents\n\n\nclass Cart:\n    def add(self, item):\n        self.items.append(item)\n\n"
        "    def total(self):\n        return to_cents(sum(item.price for item in self.items))\n"
    ),
    "shop/money.py": "def to_cents(amount):\n    return int(amount * 100)\n",
    "shop/mail.py": (
        "def send_receipt(address):\n    if '@' not in address:\n"
        "        raise ValueError('the recipient of this message could not be reached at all')\n"
    ),
    "shop/stock.py": "def reserve(sku, count):\n    return warehouse[sku] - count\n",
    "tests/test_cart.py": "from shop.cart import Cart\n\n\ndef test_total():\n    assert Cart().total() == 0\n",
}
