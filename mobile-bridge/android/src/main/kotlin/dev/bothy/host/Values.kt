// Plain data to and from the channel's JSON: maps, lists, strings, numbers, booleans, null and ByteArray.
package dev.bothy.host

import java.io.ByteArrayOutputStream
import java.util.Base64
import org.json.JSONArray
import org.json.JSONObject

const val CHUNK_BYTES = 384 * 1024

/** A frame holds this many bytes itself. The rest go ahead of it in chunks. */
private const val INLINE_BYTES = 16 * 1024

/** Its code and message cross the channel, so they hold no path and no key. */
class Failure(val code: String, message: String) : Exception(message)

fun badCall(message: String = "The call has the wrong shape."): Nothing = throw Failure("bad-call", message)

inline fun <reified T> cast(value: Any?): T = if (value is T) value else badCall()

class Params(val values: Map<*, *>) {
    inline operator fun <reified T> get(name: String): T = cast(values[name])

    fun text(name: String): String = get(name)

    inline fun <reified T> list(name: String): List<T> = get<List<*>>(name).map { cast<T>(it) }

    inline fun <reified T> pairs(name: String): List<Pair<String, T>> =
        list<List<*>>(name).map { if (it.size == 2) cast<String>(it[0]) to cast<T>(it[1]) else badCall() }
}

internal fun unpack(json: Any?, ahead: ByteArray): Any? =
    when (json) {
        is JSONArray -> List(json.length()) { unpack(json.opt(it), ahead) }
        is JSONObject -> unpackObject(json, ahead)
        JSONObject.NULL -> null
        else -> json
    }

private fun unpackObject(json: JSONObject, ahead: ByteArray): Any? {
    val bytes = json.opt("\$bytes")
    return when {
        bytes is String -> Base64.getDecoder().decode(bytes)
        bytes is JSONArray -> ahead.copyOfRange(bytes.getInt(0), bytes.getInt(0) + bytes.getInt(1))
        json.has("\$undefined") -> null
        json.has("\$number") -> json.getString("\$number").toDouble()
        else -> json.keys().asSequence().associate { it.removePrefix("$") to unpack(json.opt(it), ahead) }
    }
}

/** Writes JSON, and leaves in `ahead` the bytes that must be sent first. */
internal class Packer {
    val ahead = ByteArrayOutputStream()
    private var roomBytes = INLINE_BYTES

    fun pack(value: Any?): String =
        when (value) {
            null, Unit -> "null"
            is Boolean, is Number -> value.toString()
            is String -> JSONObject.quote(value)
            is List<*> -> value.joinToString(",", "[", "]") { pack(it) }
            is Map<*, *> -> value.entries.joinToString(",", "{", "}") { "${key(cast(it.key))}:${pack(it.value)}" }
            is ByteArray -> "{\"\$bytes\":${bytes(value)}}"
            else -> badCall("Only plain data and ByteArray can cross the channel.")
        }

    private fun key(name: String) = JSONObject.quote(if (name.startsWith("$")) "$$name" else name)

    private fun bytes(value: ByteArray): String {
        if (value.size > roomBytes) {
            ahead.write(value)
            return "[${ahead.size() - value.size},${value.size}]"
        }
        roomBytes -= value.size
        return "\"${Base64.getEncoder().encodeToString(value)}\""
    }
}
