# An Ingress cannot route to a pod by name, so a small proxy behind it does.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: earwitness-router
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: earwitness-router}
  template:
    metadata:
      labels: {app.kubernetes.io/name: earwitness-router}
    spec:
      terminationGracePeriodSeconds: 670
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: caddy
          image: caddy:2-alpine
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 512Mi}
          readinessProbe:
            tcpSocket: {port: http}
          lifecycle:
            # Caddy closes its WebSockets when it stops, so it waits until their calls must be over.
            preStop:
              exec: {command: [sleep, "660"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            # The image's binary carries this capability, and does not start without it.
            capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
          volumeMounts:
            - {name: caddyfile, mountPath: /etc/caddy}
            - {name: scratch, mountPath: /config}
            - {name: scratch, mountPath: /data}
      volumes:
        - name: caddyfile
          configMap: {name: earwitness-router}
        - name: scratch
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: earwitness-router
spec:
  selector: {app.kubernetes.io/name: earwitness-router}
  ports:
    - {name: http, port: 8080}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: earwitness-router
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: earwitness-router}
---
# Its controller must pass WebSockets, and let them last as long as a call. The host is set in kustomization.yaml.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: earwitness
spec:
  tls:
    - {hosts: [HOST], secretName: earwitness-tls}
  rules:
    - host: HOST
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: earwitness-router
                port: {name: http}
