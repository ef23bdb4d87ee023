"""Documents in and out: downloads, the vendor CLI's tree and the REST API."""
