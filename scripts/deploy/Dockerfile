# From the top of the repository:
#   docker build -f scripts/deploy/Dockerfile -t snip .
#   docker run -p 127.0.0.1:8080:8080 -v snip:/data -v /etc/snip:/etc/snip:ro --stop-timeout 30 snip
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
COPY cmd cmd
COPY shared shared
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /snip ./cmd/snip && mkdir /empty

FROM scratch
COPY --from=build /snip /usr/bin/snip
COPY --from=build --chown=65532:65532 /empty /data
COPY --from=build --chown=65532:65532 /empty /tmp
USER 65532:65532
# The key is mounted, apart from the data. snip cannot write there, so it never makes a key that would end with the container.
ENV SNIP_LISTEN=:8080 SNIP_DATA=/data SNIP_KEY_FILE=/etc/snip/encryption.key
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/usr/bin/snip"]
CMD ["serve"]
