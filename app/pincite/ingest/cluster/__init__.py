"""Reading on a site's Dask cluster. Only this package needs `pincite[cluster]`."""
