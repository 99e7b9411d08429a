FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
ARG TARGETOS
ARG TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/aksdrift ./cmd/aksdrift

# The binary is static. Alpine adds root certificates, and the sh and wget that schedule it and push its metrics.
FROM alpine:3.22
RUN adduser -D -u 65532 aksdrift
COPY --from=build /out/aksdrift /usr/local/bin/
COPY LICENSE NOTICE /usr/share/doc/aksdrift/
# By number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
WORKDIR /home/aksdrift
ENTRYPOINT ["aksdrift"]
CMD ["--help"]
