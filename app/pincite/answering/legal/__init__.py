"""Questions about a matter that take more than reading a clause: counting, comparing, ordering and listing."""
