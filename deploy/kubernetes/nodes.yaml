# A StatefulSet, since each node needs a name that streams can be routed by.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: earwitness
spec:
  serviceName: earwitness-nodes
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: earwitness}
  template:
    metadata:
      labels: {app.kubernetes.io/name: earwitness}
    spec:
      # Calls in progress finish first, and a contract allows 10 minutes unless it says otherwise.
      terminationGracePeriodSeconds: 660
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        # Otherwise each start would open the server's owner-only files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: earwitness}
      containers:
        - name: earwitness
          image: earwitness
          args: [serve, --config, /etc/earwitness/config.toml]
          ports:
            - {name: http, containerPort: 4242}
          envFrom:
            - configMapRef: {name: earwitness-address}
            - secretRef: {name: earwitness}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - {name: EARWITNESS_PUBLIC_URL, value: "https://$(HOST)"}
            - {name: EARWITNESS_NODE_URL, value: "https://$(HOST)/node/$(POD_NAME)"}
            - {name: EARWITNESS_LOG_FORMAT, value: json}
            # As many as the CPU request. The default would be the whole machine's cores.
            - {name: TOKIO_WORKER_THREADS, value: "2"}
          # No CPU limit: a throttled process stops for tens of milliseconds, and every call hears it.
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 2Gi}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # New calls stop coming before the server starts to refuse them.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/earwitness}
            - {name: config, mountPath: /etc/earwitness}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: earwitness-config}
        - name: tmp
          emptyDir: {}
  # The models, and what a node has yet to hand to the database and the object store.
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
# The nodes that take new calls.
apiVersion: v1
kind: Service
metadata:
  name: earwitness
spec:
  selector: {app.kubernetes.io/name: earwitness}
  ports:
    - {name: http, port: 4242}
---
# Each node by name. One that drains is not ready, and must still get its calls' streams.
apiVersion: v1
kind: Service
metadata:
  name: earwitness-nodes
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: earwitness}
  ports:
    - {name: http, port: 4242}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: earwitness
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: earwitness}
