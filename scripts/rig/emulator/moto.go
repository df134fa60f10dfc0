package emulator

import (
	"context"
	"net/http"
	"sync"
)

// motoMain is moto_server with two changes. A binary value counts by its bytes, as on AWS, and not
// by its base64. The copy of the whole table that each transaction makes shares its items,
// which is sound because snip replaces items and never updates them.
const motoMain = `
from moto.dynamodb.models.dynamo_type import DynamoType, Item
from moto.server import main
size = DynamoType.size
DynamoType.size = lambda self: size(self) * 3 // 4 if self.is_binary() else size(self)
Item.__deepcopy__ = lambda self, memo: self
main()
`

// StartMoto serves DynamoDB, EventBridge and SQS. Its log goes into dir.
func StartMoto(dir string) (*Server, error) {
	port := freePort()
	env := []string{"DOCKER_HOST=tcp://" + loopback(freePort())} // so that it never starts a container
	moto, err := launch(dir, port, env, "emulators/bin/python", "-c", motoMain, "-H", "127.0.0.1", "-p", port)
	if err != nil {
		return nil, err
	}
	// moto has no locks: of two conditional writes that it serves at once, both can win.
	var oneAtATime sync.Mutex
	proxy := Proxy(moto.URL)
	return moto.behindProxy(func(w http.ResponseWriter, r *http.Request) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		// moto goes on with a request whose caller has left, so the lock must too.
		detached, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
		defer cancel()
		proxy.ServeHTTP(w, r.WithContext(detached))
	}), nil
}
