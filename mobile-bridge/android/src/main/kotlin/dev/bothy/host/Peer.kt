// One end of one lane of the channel.
package dev.bothy.host

import java.io.ByteArrayOutputStream
import java.util.Base64
import java.util.concurrent.CompletableFuture
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.Executor
import java.util.concurrent.atomic.AtomicInteger
import org.json.JSONObject

const val VERSION = 1
const val PAGE_ADDRESS = "https://bothy.invalid/"
private const val MAX_FRAME_CHARACTERS = 64 shl 20
private const val MAX_CHUNKED_BYTES = 512L shl 20

/** A call from the page. `cancelled` completes if the page stops wanting it, or ends. */
class Call(val method: String, val params: Params, val cancelled: CompletableFuture<Unit>)

/** Null for all that is not a frame of this version, from this load of the page. */
fun readFrame(token: String, text: String): JSONObject? =
    if (text.length > MAX_FRAME_CHARACTERS) null
    else runCatching { JSONObject(text) }.getOrNull()?.takeIf { it.opt("v") == VERSION && it.opt("token") == token }

class Peer(
    token: String,
    private val lane: String,
    private val send: (String) -> Unit,
    private val executorFor: (method: String) -> Executor,
    private val serve: (Call) -> Any?,
) {
    private val opening = """{"v":$VERSION,"token":"$token","lane":"$lane","""
    private val waiting = ConcurrentHashMap<Int, CompletableFuture<Any?>>()
    private val serving = ConcurrentHashMap<Int, CompletableFuture<Unit>>()
    private val slots = HashMap<Int, ByteArrayOutputStream>()
    private var chunkedBytes = 0L
    private val lastId = AtomicInteger()
    @Volatile private var ending: Failure? = null

    fun call(method: String, params: Map<String, Any?>): CompletableFuture<Any?> {
        val id = lastId.incrementAndGet()
        val answer = CompletableFuture<Any?>().also { waiting[id] = it }
        runCatching { post(""""kind":"call","id":$id,"method":"$method","params":""", params) }
            .onFailure(answer::completeExceptionally)
        ending?.let(answer::completeExceptionally)
        return answer.also { it.whenComplete { _, _ -> waiting.remove(id) } }
    }

    /** Call it from one thread, in the order that the frames came. */
    fun receive(frame: JSONObject) {
        if (frame.opt("lane") != lane) return
        if (frame.opt("kind") == "chunk") return keep(frame.opt("slot") as? Int ?: return, frame.optString("data"))
        val id = frame.opt("id") as? Int ?: return
        when (frame.opt("kind")) {
            "call" -> answer(id, frame.optString("method"), take(frame.opt("params")))
            "reply" -> take(frame.opt("result")).fold({ waiting[id]?.complete(it) }, { waiting[id]?.completeExceptionally(it) })
            "fail" -> waiting[id]?.completeExceptionally(Failure(frame.optString("code"), frame.optString("message")))
            "cancel" -> serving[id]?.complete(Unit)
        }
    }

    fun close() {
        ending = Failure("unknown-outcome", "The engine restarted during this call. Look before trying again.")
        waiting.values.forEach { it.completeExceptionally(ending) }
        serving.values.forEach { it.complete(Unit) }
    }

    private fun keep(slot: Int, data: String) {
        // Bytes that cannot be read must fail the call that names them, as too many do.
        val bytes = runCatching { Base64.getDecoder().decode(data) }.getOrNull()
        chunkedBytes += bytes?.size?.toLong() ?: (MAX_CHUNKED_BYTES + 1)
        if (chunkedBytes > MAX_CHUNKED_BYTES) slots.clear() else slots.getOrPut(slot, ::ByteArrayOutputStream).write(bytes!!)
    }

    private fun take(json: Any?) =
        runCatching { unpack(json, slots) }.also {
            slots.clear()
            chunkedBytes = 0
        }

    private fun answer(id: Int, method: String, params: Result<Any?>) {
        val cancelled = CompletableFuture<Unit>().also { serving[id] = it }
        executorFor(method).execute {
            runCatching {
                    val call = Call(method, Params(cast(params.getOrElse { badCall() })), cancelled)
                    post(""""kind":"reply","id":$id,"result":""", serve(call))
                }
                .onFailure {
                    // Another exception's message may name a file.
                    val failure = it as? Failure ?: Failure("failed", "$method failed with ${it.javaClass.simpleName}.")
                    post(""""kind":"fail","id":$id,"code":"${failure.code}","message":""", failure.message)
                }
            serving.remove(id)
        }
    }

    private fun post(fields: String, last: Any?) {
        val packer = Packer()
        val json = packer.pack(last)
        synchronized(this) {
            if (ending != null) return
            for ((slot, bytes) in packer.ahead.withIndex()) {
                for (at in bytes.indices step CHUNK_BYTES) {
                    val data = Base64.getEncoder().encodeToString(bytes.copyOfRange(at, minOf(at + CHUNK_BYTES, bytes.size)))
                    send("""$opening"kind":"chunk","slot":$slot,"data":"$data"}""")
                }
            }
            send("$opening$fields$json}")
        }
    }
}
