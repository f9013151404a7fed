"""The process that confines and watches a Landlock command.

It starts once for each command, so it imports only light parts of the standard library.
"""

# Removes the tree in $0, of any depth and any modes. Neither program follows a link inside it.
REMOVE_TREE = 'exec 2>/dev/null; rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }'
