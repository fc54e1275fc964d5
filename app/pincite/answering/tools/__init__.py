"""The tools of a capable model, of another program over MCP, and of the command line. `registry` lists them."""
