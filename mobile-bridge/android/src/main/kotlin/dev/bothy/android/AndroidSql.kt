// Android's own SQLite.
package dev.bothy.android

import android.database.Cursor
import android.database.sqlite.SQLiteDatabase
import android.database.sqlite.SQLiteFullException
import dev.bothy.host.Failure
import dev.bothy.host.Sql
import java.io.File

internal class AndroidSql(file: File) : Sql {
    private val database =
        SQLiteDatabase.openDatabase(
            file,
            SQLiteDatabase.OpenParams.Builder()
                .addOpenFlags(SQLiteDatabase.CREATE_IF_NECESSARY or SQLiteDatabase.NO_LOCALIZED_COLLATORS)
                // Set this way there is one connection, so a PRAGMA holds for every statement.
                .setJournalMode("WAL")
                // By default Android deletes a database that it finds damaged.
                .setErrorHandler {}
                .build(),
        )

    override fun change(statement: String, vararg arguments: Any) = guarded { database.execSQL(statement, arguments) }

    override fun query(statement: String, vararg arguments: String) =
        database.rawQuery(statement, arguments).use { rows ->
            buildList { while (rows.moveToNext()) add(List(rows.columnCount) { rows.column(it) }) }
        }

    private fun Cursor.column(at: Int): Any? = if (getType(at) == Cursor.FIELD_TYPE_BLOB) getBlob(at) else getString(at)

    override fun <T> transaction(work: () -> T): T = guarded {
        database.beginTransactionNonExclusive()
        try {
            work().also { database.setTransactionSuccessful() }
        } finally {
            database.endTransaction()
        }
    }

    private fun <T> guarded(work: () -> T): T =
        try {
            work()
        } catch (_: SQLiteFullException) {
            throw Failure("disk-full", "The storage is full.")
        }
}
