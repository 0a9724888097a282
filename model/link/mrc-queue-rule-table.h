// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_QUEUE_RULE_TABLE_H
#define MRC_QUEUE_RULE_TABLE_H

#include "ns3/mrc-clock.h"
#include "ns3/mrc-queue-rule.h"

#include <functional>
#include <memory>
#include <vector>

namespace ns3::mrc
{

/**
 * The queue rules of one device.
 *
 * Most ports of a device have the same thresholds. They share one entry, and each port stores only
 * its one-byte index. Most devices have the same entries too, and share one copy of them, which
 * then stays in the cache.
 */
class QueueRuleTable
{
  public:
    /// The properties of a port that its rule depends on.
    struct Key
    {
        double bitsPerSecond;
        float roundTripShare; ///< Scales the thresholds; see QueueRule::Scale
        bool facesHost;
    };

    /// Derives the unscaled rule for a port from the device's attributes.
    using RuleMaker = std::function<QueueRule(Rate rate, bool facesHost)>;

    /// The index of the rule for a key, which is made if it is new. Throws if the table is full.
    uint8_t FindOrAdd(const Key& key, const RuleMaker& makeRule);

    /// Derive every rule again. The indices stay valid.
    void RemakeAll(const RuleMaker& makeRule);

    /// The result is valid until the table next changes, which any user's callback may cause.
    const QueueRule& GetRule(uint8_t index) const
    {
        return (*m_entries)[index].rule;
    }

    const Key& GetKey(uint8_t index) const
    {
        return (*m_entries)[index].key;
    }

    bool IsHalfFull() const
    {
        return m_entries->size() >= CAPACITY / 2;
    }

  private:
    static constexpr std::size_t CAPACITY = 256;

    struct Entry
    {
        bool operator<(const Entry& other) const;

        QueueRule rule;
        Key key;
    };

    using Entries = std::vector<Entry>;

    /// The one copy of these entries, which lasts while some table has it.
    static std::shared_ptr<const Entries> Share(Entries entries);

    std::shared_ptr<const Entries> m_entries{Share({})};
};

} // namespace ns3::mrc

#endif // MRC_QUEUE_RULE_TABLE_H
