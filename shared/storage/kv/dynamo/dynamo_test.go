package dynamo_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/fault"
	"snip/shared/storage/awsretry/awstest"
	"snip/shared/storage/kv"
	"snip/shared/storage/kv/dynamo"
)

var (
	a, b = kv.Key{Partition: "a"}, kv.Key{Partition: "b"}

	done      = ok(`{}`)
	lost      = awstest.Response{}
	broken    = awstest.Response{Status: 500, Body: `{"__type":"InternalServerError"}`}
	throttled = apiError("ProvisionedThroughputExceededException", "")
	busy      = apiError("TransactionConflictException", "")
)

func play(t *testing.T, responses ...awstest.Response) (kv.Store, *awstest.Script) {
	script := awstest.Play(t, responses...)
	return dynamo.New(script.Config, "t", time.Minute), script
}

func ok(format string, args ...any) awstest.Response {
	return awstest.Response{Status: 200, Body: fmt.Sprintf(format, args...)}
}

func apiError(name, more string) awstest.Response {
	return awstest.Response{Status: 400, Body: `{"__type":"com.amazonaws.dynamodb.v20120810#` + name + `"` + more + `}`}
}

func item(partition string, version kv.Version) string {
	return fmt.Sprintf(`{"pk":{"S":%q},"sk":{"S":"#"},"n":{"N":"%d"}}`, partition, version)
}

func conditionFailed(version kv.Version) awstest.Response {
	return apiError("ConditionalCheckFailedException", `,"Item":`+item("a", version))
}

func cancelled(first, second string) awstest.Response {
	return apiError("TransactionCanceledException", `,"CancellationReasons":[{"Code":"`+first+`"},{"Code":"`+second+`"}]`)
}

func outcome(err error) string {
	if conflict, ok := kv.AsConflict(err); ok {
		return fmt.Sprintf("conflict with %d", len(conflict.Found))
	}
	if fault.Is(err, fault.Unavailable) {
		return "unknown"
	}
	return fmt.Sprint(err)
}

func TestOutcomesOfCommits(t *testing.T) {
	insert, remove := kv.Put(a, nil).IfAbsent(), kv.Delete(a).If(7)
	one, two := []kv.Write{insert}, []kv.Write{insert, kv.Delete(b)}
	absent := apiError("ConditionalCheckFailedException", "")
	type responses = []awstest.Response

	for name, c := range map[string]struct {
		writes    []kv.Write
		responses responses
		want      string
	}{
		"a put meets its own lost attempt":                   {one, responses{lost, conditionFailed(insert.Version)}, "<nil>"},
		"a put meets its own failed attempt":                 {one, responses{broken, throttled, conditionFailed(insert.Version)}, "<nil>"},
		"a lost put may have been overwritten":               {one, responses{lost, conditionFailed(9)}, "unknown"},
		"a throttled put was not applied":                    {one, responses{throttled, conditionFailed(9)}, "conflict with 1"},
		"a lost delete cannot tell who deleted":              {[]kv.Write{remove}, responses{lost, absent}, "unknown"},
		"a delete comes second":                              {[]kv.Write{remove}, responses{absent}, "conflict with 1"},
		"a conditional write meets a transaction":            {one, responses{busy}, "conflict with 0"},
		"an unconditional one waits for it":                  {[]kv.Write{kv.Delete(a)}, responses{busy, done}, "<nil>"},
		"two transactions conflict":                          {two, responses{cancelled("None", "TransactionConflict")}, "conflict with 0"},
		"a failed condition outranks a transaction conflict": {two, responses{cancelled("ConditionalCheckFailed", "TransactionConflict")}, "conflict with 1"},
		"a transaction is throttled":                         {two, responses{cancelled("ThrottlingError", "None"), done}, "<nil>"},
		"a lost transaction is still under way":              {two, responses{lost, apiError("TransactionInProgressException", ""), done}, "<nil>"},
		"a lost transaction had not been applied":            {two, responses{lost, cancelled("ConditionalCheckFailed", "None")}, "conflict with 1"},
		"the table stays down through every resend":          {one, responses{broken, lost, broken, lost}, "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			records, _ := play(t, c.responses...)
			assert.Equal(t, c.want, outcome(records.Commit(t.Context(), c.writes...)))
		})
	}
}

func TestOneWriteIsNoTransaction(t *testing.T) {
	for operation, write := range map[string]kv.Write{
		"PutItem": kv.Put(a, nil).IfAbsent(), "DeleteItem": kv.Delete(a).If(1), "GetItem": kv.Check(a, 0),
	} {
		records, script := play(t, done)
		require.NoError(t, records.Commit(t.Context(), write))
		assert.Equal(t, "DynamoDB_20120810."+operation, script.Request(0).Header.Get("X-Amz-Target"))
	}
}

func TestOnlyAResentTransactionKeepsItsToken(t *testing.T) {
	records, script := play(t, lost, done, done)
	for range 2 {
		require.NoError(t, records.Commit(t.Context(), kv.Delete(a), kv.Delete(b)))
	}
	token := func(turn int) string {
		return regexp.MustCompile(`"ClientRequestToken":"\w+"`).FindString(script.Request(turn).Text)
	}
	assert.Equal(t, token(0), token(1))
	assert.NotEqual(t, token(1), token(2))
}

const unprocessedA = `"UnprocessedKeys":{"t":{"Keys":[{"pk":{"S":"a"},"sk":{"S":"#"}}]}}`

func TestUnprocessedKeysAreAskedForAgain(t *testing.T) {
	records, script := play(t, ok(`{"Responses":{"t":[%s]},%s}`, item("b", 2), unprocessedA), ok(`{"Responses":{"t":[%s]}}`, item("a", 1)))
	got, err := records.Get(t.Context(), kv.Strong, a, b)
	require.NoError(t, err)
	assert.Equal(t, []kv.Record{{Key: a, Version: 1}, {Key: b, Version: 2}}, got)
	assert.NotContains(t, script.Request(1).Text, `"b"`)
	assert.Contains(t, script.Request(1).Text, `"ConsistentRead":true`)
}

func TestAKeyThatStaysUnprocessedIsNotAbsent(t *testing.T) {
	stuck := ok(`{%s}`, unprocessedA)
	records, _ := play(t, stuck, stuck, stuck, stuck)
	_, err := records.Get(t.Context(), kv.Strong, a, b)
	assert.True(t, fault.Is(err, fault.Unavailable))
}

func TestAnEmptyPageIsNotTheLast(t *testing.T) {
	empty, full := ok(`{"Items":[],"LastEvaluatedKey":{"pk":{"S":"a"},"sk":{"S":"#here"}}}`), ok(`{"Items":[%s]}`, item("a", 1))
	records, script := play(t, empty, full, empty, full)

	got, err := records.Query(t.Context(), kv.Query{Partition: "a", Limit: 5})
	require.NoError(t, err)
	assert.Len(t, got, 1)
	assert.Contains(t, script.Request(1).Text, "#here")

	_, cursor, err := records.Scan(t.Context(), "", 5)
	require.NoError(t, err)
	_, cursor, err = records.Scan(t.Context(), cursor, 5)
	require.NoError(t, err)
	assert.Empty(t, cursor)
	assert.Contains(t, script.Request(3).Text, "#here")

	_, _, err = records.Scan(t.Context(), "nonsense", 5)
	assert.True(t, fault.Is(err, fault.Invalid))
}
