function preMap(o) { return o.data.map(data => ({data})) }
