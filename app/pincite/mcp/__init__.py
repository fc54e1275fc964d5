"""The library as tools for a site's own agent, over the Model Context Protocol."""
