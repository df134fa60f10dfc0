package dynamo

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"snip/shared/storage/awsretry"
	"snip/shared/storage/kv"
	"snip/shared/storage/kv/dynamo/attr"
)

const returnFound = types.ReturnValuesOnConditionCheckFailureAllOld

// Commit implements kv.Store. Only several writes make a transaction, which costs double.
func (s *Store) Commit(ctx context.Context, writes ...kv.Write) error {
	switch err := kv.Validate(writes); {
	case err != nil || len(writes) == 0:
		return err
	case len(writes) == 1 && writes[0].Op == kv.OpCheck:
		return s.check(ctx, writes[0])
	}

	// With the same token, a repeat of a transaction that was applied succeeds and changes nothing.
	token := rand.Text()
	maybeApplied := false
	err := s.guard.Do(ctx, s.timeoutFor(writes), func(ctx context.Context) (err error) {
		if len(writes) == 1 {
			err = s.write(ctx, writes[0])
		} else {
			err = s.transact(ctx, token, writes)
		}
		maybeApplied = maybeApplied || awsretry.IsTransient(err)
		return err
	})
	if conflict, ok := kv.AsConflict(err); ok && maybeApplied {
		return resolveRetry(writes, conflict)
	}
	return err
}

// resolveRetry judges a conflict that may have been with the commit's own earlier attempt.
func resolveRetry(writes []kv.Write, conflict *kv.ConflictError) error {
	for _, w := range writes {
		if w.Op == kv.OpPut && conflict.Found[w.Key].Version == w.Version {
			return nil
		}
	}
	if len(writes) > 1 {
		return conflict // had it been applied, its token would have made the repeat succeed
	}
	// A delete leaves no version behind, and a put may have been overwritten since. To claim
	// success could serve a last view twice, and to claim a conflict could apply a change twice.
	return kv.ErrOutcomeUnknown
}

// timeoutFor allows for the time that megabytes take to reach another region.
func (s *Store) timeoutFor(writes []kv.Write) time.Duration {
	size := 0
	for _, w := range writes {
		size += len(w.Value)
	}
	return s.timeout * time.Duration(1+size>>20)
}

func (s *Store) check(ctx context.Context, w kv.Write) error {
	found, err := s.Get(ctx, kv.Strong, w.Key)
	if err != nil || found[0].Version == w.Expected {
		return err
	}
	return &kv.ConflictError{Found: map[kv.Key]kv.Record{w.Key: found[0]}}
}

func condition(w kv.Write) (expression *string, values attributes) {
	switch {
	case !w.Conditional:
		return nil, nil
	case w.Expected == 0:
		return new("attribute_not_exists(" + attr.Partition + ")"), nil
	default:
		return new(attr.Version + " = :expected"), attributes{":expected": number(int64(w.Expected))}
	}
}

func (s *Store) write(ctx context.Context, w kv.Write) (err error) {
	expression, values := condition(w)
	if w.Op == kv.OpPut {
		_, err = s.client().PutItem(ctx, &dynamodb.PutItemInput{
			TableName: s.table, Item: encode(w.Record),
			ConditionExpression: expression, ExpressionAttributeValues: values, ReturnValuesOnConditionCheckFailure: returnFound,
		})
	} else {
		_, err = s.client().DeleteItem(ctx, &dynamodb.DeleteItemInput{
			TableName: s.table, Key: encodeKey(w.Key),
			ConditionExpression: expression, ExpressionAttributeValues: values, ReturnValuesOnConditionCheckFailure: returnFound,
		})
	}
	if failed, ok := errors.AsType[*types.ConditionalCheckFailedException](err); ok {
		return conflictWith(map[kv.Key]attributes{w.Key: failed.Item})
	}
	if _, busy := errors.AsType[*types.TransactionConflictException](err); busy {
		return transactionConflict(w)
	}
	return err
}

// transactionConflict is the outcome of writes that met another transaction under way.
func transactionConflict(writes ...kv.Write) error {
	if slices.ContainsFunc(writes, func(w kv.Write) bool { return w.Conditional }) {
		return &kv.ConflictError{}
	}
	return awsretry.ErrThrottled // their caller expects no conflict, and a moment later there is none
}

func (s *Store) transact(ctx context.Context, token string, writes []kv.Write) error {
	steps := make([]types.TransactWriteItem, len(writes))
	for i, w := range writes {
		steps[i] = s.step(w)
	}
	_, err := s.client().TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: steps, ClientRequestToken: &token})
	cancelled, ok := errors.AsType[*types.TransactionCanceledException](err)
	if !ok || len(cancelled.CancellationReasons) != len(writes) {
		return err
	}

	found := map[kv.Key]attributes{}
	for i, reason := range cancelled.CancellationReasons {
		switch aws.ToString(reason.Code) {
		case "ConditionalCheckFailed":
			found[writes[i].Key] = reason.Item
		case "TransactionConflict":
			err = transactionConflict(writes...)
		case "ThrottlingError", "ProvisionedThroughputExceeded":
			err = awsretry.ErrThrottled
		}
	}
	if len(found) > 0 {
		return conflictWith(found)
	}
	return err
}

func (s *Store) step(w kv.Write) types.TransactWriteItem {
	expression, values := condition(w)
	switch w.Op {
	case kv.OpPut:
		return types.TransactWriteItem{Put: &types.Put{
			TableName: s.table, Item: encode(w.Record),
			ConditionExpression: expression, ExpressionAttributeValues: values, ReturnValuesOnConditionCheckFailure: returnFound,
		}}
	case kv.OpDelete:
		return types.TransactWriteItem{Delete: &types.Delete{
			TableName: s.table, Key: encodeKey(w.Key),
			ConditionExpression: expression, ExpressionAttributeValues: values, ReturnValuesOnConditionCheckFailure: returnFound,
		}}
	default:
		return types.TransactWriteItem{ConditionCheck: &types.ConditionCheck{
			TableName: s.table, Key: encodeKey(w.Key),
			ConditionExpression: expression, ExpressionAttributeValues: values, ReturnValuesOnConditionCheckFailure: returnFound,
		}}
	}
}

func conflictWith(items map[kv.Key]attributes) (err error) {
	found := make(map[kv.Key]kv.Record, len(items))
	for key, item := range items {
		if len(item) == 0 {
			found[key] = kv.Record{Key: key}
		} else if found[key], err = decode(item); err != nil {
			return err
		}
	}
	return &kv.ConflictError{Found: found}
}
