apiVersion: 1
providers:
  - name: Earwitness
    type: file
    options: {path: /etc/grafana/dashboards}
